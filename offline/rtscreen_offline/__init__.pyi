# The public names. Type checkers read this file, and so does __init__.py, to load them lazily.
from .api.challenge import challenge as challenge
from .api.compare import ablate as ablate
from .api.compare import compare as compare
from .api.evaluate import evaluate as evaluate
from .api.explain import explain as explain
from .api.simulate import simulate as simulate
from .api.train import train as train
from .api.validate import validate as validate
