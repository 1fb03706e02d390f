services:
  main:
    volumes:
      - work:/workspace
  lab:
    build:
      context: ./lab
    init: true
    command: $lab_command
    # On the agent's loopback the lab has one address under every network policy. Its own host name
    # would not resolve once Harbor limits the network, which puts all services in one namespace.
    network_mode: service:main
    volumes:
      - work:/workspace
volumes:
  work: {}
