"""What "solved" means in a domain that optimises: reaching a value that is established once, and stored."""

import math
from collections.abc import Sequence
from concurrent.futures import Future

from satzilla.collection.workshop import Workshop
from satzilla.solvers.catalog import DOMAINS
from satzilla.solvers.instances import Instance, find_target
from satzilla.solvers.running.runner import Target

LEAST_SECONDS, MOST_SECONDS = 2.0, 600.0  # of the search for a target, which otherwise lasts a cutoff


def with_targets(instances: Sequence[Instance], shop: Workshop) -> list[Instance]:
    """If the time runs out, those without a target are left out. One that is not proved may rise with the cutoff."""
    if not instances or not DOMAINS[instances[0].domain].target_finder:
        return list(instances)
    seconds, known = min(max(shop.limits.seconds, LEAST_SECONDS), MOST_SECONDS), shop.store.targets()
    missing = {i.digest: i for i in instances if known.get(i.digest, Target(-math.inf, 0)).seconds < seconds}

    def submit(instance: Instance) -> Future[Target]:
        limits = shop.limits._replace(seconds=min(seconds, max(shop.seconds_left, 0.01)))
        return shop.executor.submit(find_target, instance, limits)

    def queue(instance: Instance, target: Target) -> None:
        if target.seconds >= seconds:
            shop.store.queue_target(instance.digest, target)

    shop.collect("finding the values to reach", list(missing.values()), submit, queue)
    known = shop.store.targets()
    return [instance.aiming_at(known[instance.digest].value) for instance in instances if instance.digest in known]
