# The settings page of 0.1.0 with its defaults, and the examples in that release's docs.
defaults:
  jev_provider: auto
  api_endpoint: ''
  jev_model: ''
  public_or_sanitized_data_ack: true
  feature_timeout_seconds: 2.0
  consequential_tool_gate: false
  smart_approval_provider: false
  approval_deadline_seconds: 1.0
  approval_read_only_commands: []
  approval_reversible_commands: []
  approval_consequential_commands: []
  computer_max_steps: 100
  browser_executable: ''
  browser_allowed_hosts: []
  browser_plan_cache: false
  repeated_output_compaction: false
  retrieved_screen_enabled: false
  context_governor: false
  context_ranking: estimates
  context_store_megabytes: 256
  tool_shaping: false
  approved_model_registry: []
  approved_model_registry_version: ''
  approved_model_registry_valid_until: ''
  session_search_rerank_choice_confidence_threshold: 0.8
  session_search_rerank_winning_probability_threshold: 0.8
  session_search_rerank_max_card_chars: 360
  adaptive_reasoning_effort: true
  adaptive_reasoning_effort_mode: auto
  adaptive_reasoning_effort_exclude_models: []
  adaptive_reasoning_effort_allow_raise: false
  adaptive_reasoning_effort_step_adaptation: true
  adaptive_reasoning_effort_receipt_mode: auto
  adaptive_reasoning_effort_deadline_seconds: 0.4
  embedder: local
  embedding_model: ''
  jina_endpoint: ''
  evidence_finder_enabled: false
  evidence_finder_root: ''
  automatic_skill_recommendation: true
  automatic_skill_routing_mode: hosted_sanitized
  automatic_skill_consumer_mode: load
  automatic_skill_public_or_sanitized_data_ack: true
  automatic_skill_hosted_detail: names
  automatic_skill_jev_mode: uncertain_only
  automatic_skill_deadline_seconds: 0.6
  automatic_skill_recheck_top_k: 3
  automatic_skill_candidates: []
  automatic_skill_mandatory_skills: []
  automatic_skill_platforms: []
  loop_breaker: false
  cross_tool_stuck_detection: false
  verify_completion: false
  background_supervision: false
examples:
  jev_provider: openrouter
  loop_breaker: true
  features:
    routing: shadow
  approval_read_only_commands:
  - acme status|show
  approval_reversible_commands:
  - git push scratch
  approval_consequential_commands:
  - acme show --reveal
  - make migrate
  - send_message
  approved_model_registry_version: '1'
  approved_model_registry_valid_until: '2030-01-01T00:00:00Z'
  approved_model_registry:
  - id: small
    provider: openrouter
    model: vendor/small
    account: team
    approved: true
    cost: 1
    description: Summaries, extraction and short edits
    data_classes_allowed:
    - public
