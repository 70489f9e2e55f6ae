image:
  repository: registry.example/atlas
  tag: "2.14.3"

autoscaling:
  min_replicas: 3
  max_replicas: 18
  cpu_target: 70

ingress:
  host: atlas.example.org
  tls: true
  rate_limit: 300

postgres:
  port: 6432
  max_connections: 90
  idle_timeout: 10m

redis:
  port: 6380
  maxmemory: 512mb

backup:
  schedule: "0 4 * * *"
  keep_last: 14
  bucket: atlas-cold

metrics:
  scrape_interval: 15s
  path: /internal/metrics

flags:
  new_editor: true
  bulk_export: false

session:
  ttl: 7200
  same_site: strict
