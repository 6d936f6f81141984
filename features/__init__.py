"""Instance features: one file a group, listed in `groups.py` and loaded when first used."""

from satzilla.features.extractor import Extractor, GroupResult, group_identity, prepare
from satzilla.features.groups import EVERY_GROUP, FEATURE_SETS, GROUPS, Group, resolve_groups

__all__ = [
    "EVERY_GROUP",
    "FEATURE_SETS",
    "GROUPS",
    "Extractor",
    "Group",
    "GroupResult",
    "group_identity",
    "prepare",
    "resolve_groups",
]
