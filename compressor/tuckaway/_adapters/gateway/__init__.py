"""A relay in front of an MCP server, which its client reaches over stdio.

It works on lines of JSON-RPC, not on the SDK's typed models, so that fields, methods and protocol
versions it has never heard of pass through byte for byte. It never folds: it cannot see the model's
history, nor which of several agents is asking.
"""
