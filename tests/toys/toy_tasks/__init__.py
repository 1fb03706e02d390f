"""Small tasks on the toy coin, for the real archetypes and for certification."""
