"""The steps that stages and services share, which use the models, the database and the web.

Like the stages, these modules may import `context` and every layer below it.
"""
