"""Sources as the programmes that they follow show them, and not only their own counts.

Among noisy genes, the sparse model makes a hub of a module's best-measured gene, which is mostly
a target. A source's part along the programmes is measured by all their genes, so it is amplified.
"""

import numpy as np

from grnflow.engines.direct import constants
from grnflow.engines.direct.gibbs import Shortlists
from grnflow.engines.direct.profiles import Profiles
from grnflow.stats.arrays import blocks
from grnflow.stats.rows import taken

_BLOCK_TARGETS = 256


def denoised(lists: Shortlists, profiles: Profiles) -> Shortlists:
    """The same candidates, denoised without the help of their target."""
    if profiles.noise == 1 or profiles.pasts:
        return lists
    strengths, programmes = profiles.programmes
    shape = len(profiles.levels) / len(programmes)
    chance = 1 + shape + shape**0.5  # of unrelated genes' programmes: the mean, and one deviation
    strengths, programmes = strengths[strengths > chance], programmes[:, strengths > chance]
    gains = (profiles.noise - 1) * (1 - chance / strengths)
    rows = np.unique(lists.sources)
    as_source, as_target = (
        taken(profiles.levels, rows) @ programmes,
        profiles.responses @ programmes,
    )
    links, overlaps = np.empty_like(lists.links), np.empty_like(lists.overlaps)
    for block in blocks(len(links), _BLOCK_TARGETS):
        sources = as_source[np.searchsorted(rows, lists.sources[block])]
        target = as_target[lists.targets[block], None]
        whole = lists.links[block] + np.vecdot(sources * gains, target)
        left = whole - np.vecdot(sources * gains, target / strengths)
        gram = lists.overlaps[block] + sources * (gains * (2 + gains)) @ sources.mT
        gram += left[:, :, None] * left[:, None] - whole[:, :, None] * whole[:, None]
        lengths = np.sqrt(np.einsum("tss->ts", gram) / (1 - constants.NOISE))
        links[block] = left / lengths
        overlaps[block] = gram / (lengths[:, :, None] * lengths[:, None])
    width = np.arange(links.shape[1])
    overlaps[:, width, width] = 1
    return lists._replace(links=links, overlaps=overlaps)
