"""The fixed order of stages: split, filter, shortlist, judge, select."""
