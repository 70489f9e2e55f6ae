name: hermes-switchyard
version: 0.1.0
description: Makes the small decisions of a turn on the device, and keeps a receipt
kind: standalone
license: MIT
tags: [reasoning-effort, skills, approvals, context, computer-use, jev]
# `hermes switchyard setup` installs into the plugin's own folder, so Hermes has nothing to resolve.
python_runtime: external
# Hooks and tools depend on the features chosen in setup; `hermes switchyard status` lists the tools.
provides_hooks: []
provides_tools: []
