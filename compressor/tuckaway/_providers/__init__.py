"""The providers' formats, each read into a `Conversation` and written back.

A provider's module says what its messages, blocks and request fields mean, by telling a `Reading`.
`messages` walks a history and hands each piece to the module that knows it. `requests` adds the routes.
"""
