"""From CNF files to a scenario: making the runs that the store lacks."""
