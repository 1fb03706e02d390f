"""Stands between an agent and its model's provider, outside the agent's confinement.

The key stays here. Tokens, dollars and outages are what the provider was seen to send, so nothing
that the agent prints or writes can change them.
"""
