"""Seeing a CLEVR-like picture: objects, attention maps, attributes and places. Imports torch."""

from hps.worlds.clevr.perception.cnn import AttributeClassifier, CnnPerception

__all__ = ["AttributeClassifier", "CnnPerception"]
