from qassay import Backend, Bench, hookimpl
