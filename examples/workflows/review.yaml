# switchyard run examples/workflows/review.yaml --input draft="We will ship on Friday if the tests allow."
workflow:
  name: review
  context: {mode: explicit}
  runtime:
    provider: {name: hermes, hermes_toolsets: []}
  input:
    draft: {type: string}

agents:
  - name: plan
    type: set
    values:
      readers: "[a customer, a new colleague, a lawyer]"
      words: "{{ workflow.input.draft | wordcount }}"
    routes: [{to: readings}]

  - name: shorter
    input: [workflow.input.draft, plan.output.words]
    prompt: "Say this in fewer than {{ plan.output.words }} words: {{ workflow.input.draft }}"

  - name: clearer
    input: [workflow.input.draft, readings.outputs]
    prompt: |
      Rewrite this so that it answers its readers' doubts: {{ workflow.input.draft }}
      {% for reading in readings.outputs %}- {{ reading.text }}
      {% endfor %}

for_each:
  - name: readings
    type: for_each
    source: plan.output.readers
    as: reader
    failure_mode: continue_on_error
    agent:
      input: [workflow.input.draft]
      prompt: "As {{ reader }}, what would you doubt here? One line. {{ workflow.input.draft }}"
    routes: [{to: rewrites}]

parallel:
  - name: rewrites
    agents: [shorter, clearer]

output:
  shorter: "{{ rewrites.outputs.shorter.text }}"
  clearer: "{{ rewrites.outputs.clearer.text }}"
  readers_lost: "{{ readings.errors | length }}"
