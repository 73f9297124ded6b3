"""`thorough`: `best`, with a pretrained encoder that rereads the tokens which `best` doubts.

Only `network.py` imports PyTorch, and only `installation.download` contacts a host.
"""
