# Sorts a support message, reads the project's files if it reports a bug, and drafts a reply.
#
#   switchyard run examples/workflows/triage.yaml --input message="Export crashes on an empty sheet"
#
# It uses the provider and model that Hermes is set up with.

workflow:
  name: triage
  runtime:
    provider:
      name: hermes
      hermes_toolsets: [file]
    max_agent_iterations: 25
    max_session_seconds: 300
  input:
    message: {type: string, description: What the customer wrote}

agents:
  - name: sorter
    tools: []
    prompt: |
      Is this support message a bug report or a question?

      {{ workflow.input.message }}
    output:
      kind: {type: string, enum: [bug, question]}
      summary: {type: string, description: The message in one sentence}
    routes:
      - to: investigator
        when: "{{ output.kind == 'bug' }}"
      - to: writer

  - name: investigator
    prompt: |
      Find the likely cause of this bug in the current folder. Change nothing.

      {{ sorter.output.summary }}
    output:
      cause: {type: string}
      files: {type: array, items: {type: string}}
    routes:
      - to: writer

  - name: writer
    tools: []
    prompt: |
      Write a short, friendly reply to this message:

      {{ workflow.input.message }}
      {% if investigator is defined %}
      We found the cause: {{ investigator.output.cause }}
      {% endif %}
    routes:
      - to: $end

output:
  kind: "{{ sorter.output.kind }}"
  files: "{{ investigator.output.files if investigator is defined else [] }}"
  reply: "{{ writer.output.text }}"
