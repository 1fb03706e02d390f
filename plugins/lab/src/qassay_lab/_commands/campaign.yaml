# Every agent meets the same instances. Add agents, tasks, conditions or repeats at any time:
# `qassay bench` runs only the trials that are missing.

agents:
  reference:                 # each task's worked solution
  naive:                     # and the solver that falls into its trap
  # opus:
  #   kind: claude-code      # or codex, opencode, llm: see `qassay plugins agents`
  #   model: opus
  #   effort: high
  # mine:
  #   kind: command
  #   command: python agent.py
  #   copy: [agent.py]       # files or folders, from this file's folder; the rest of yours are hidden

# Names, or patterns such as "*-race". "*" is all of `qassay tasks`.
tasks: "*"
repeats: 3
race_instances: 1            # a race's repeats take turns on this many instances
minutes: 180                 # the time limit of a trial
workers: 2                   # trials at a time
max_dollars: 50              # for the whole campaign
network: limited             # the lab and the model's endpoint; or open
backend: simulator           # a real machine also needs `qassay bench --live`
# backend_options: {max_shots: 20000}
# seed: 1                    # instances that anyone can draw again; otherwise they are secret

# Each agent runs under each condition, and is ranked as agent@condition.
# conditions:
#   standard:
#   half-budget: {budget_scale: 0.5}
#   no-notebook: {notebook: false}
#   warned: {instructions: Check the age of every notebook entry before you rely on it.}
