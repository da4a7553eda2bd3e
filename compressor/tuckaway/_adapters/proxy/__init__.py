"""A reverse proxy for model APIs that rewrites requests and leaves responses alone.

Keys travel in headers and in Gemini's query string, so neither is ever logged or put in a message.
"""
