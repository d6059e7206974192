"""The web demonstration and its JSON API. This needs the `web` extra."""

from hps.web.app import create_app, serve

__all__ = ["create_app", "serve"]
