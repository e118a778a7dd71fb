"""Random streams that depend on the seed and their purpose alone."""

import zlib

import numpy as np


def seeded(seed: int, *key: str | int) -> np.random.Generator:
    """The random stream that belongs to a seed and a purpose, such as `("shuffle", layer)`."""
    words = [zlib.crc32(part.encode()) if isinstance(part, str) else int(part) for part in key]
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=words))
