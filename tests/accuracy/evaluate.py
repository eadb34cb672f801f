"""Drafts a rule for each labelled page with the weights as they are, and holds the results to baseline.json."""

import argparse
import json
import sys
import zlib
from collections import defaultdict
from multiprocessing import Pool
from pathlib import Path

from rulecrawler.core.limits import Budget
from rulecrawler.infer.draft.drafts import draft_rules
from tests.accuracy import corpus

BASELINE = Path(__file__).with_name("baseline.json")


def outcome_of(case):
    drafts = draft_rules(case.page, case.now, Budget())
    if drafts.warnings or drafts.lists[0].is_unsure:
        return "not saved" if case.expected else "right"
    return "right" if case.is_read_by(item[:3] for item in drafts.lists[0].items) else "wrong rule saved"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*")
    parser.add_argument("--record", action="store_true", help="make these results the baseline, even if they are lower")
    args = parser.parse_args()
    cases, groups = [*corpus.load(args.folders), *corpus.generated()], defaultdict(dict)
    with Pool() as pool:
        for case, outcome in zip(cases, pool.map(outcome_of, cases, 1), strict=True):
            groups[case.folder][case.name] = outcome
    baseline, has_fallen = json.loads(BASELINE.read_text()), False
    for group, outcomes in groups.items():
        found = list(outcomes.values())
        right, wrong = found.count("right"), found.count("wrong rule saved")
        result = {"pages": zlib.crc32(" ".join(outcomes).encode()), "right": right, "wrong": wrong}
        print(f"{group}: {right} of {len(found)} right, {wrong} wrong rules saved")
        print(*(f"  {name}: {outcome}\n" for name, outcome in outcomes.items() if outcome != "right"), sep="", end="")
        floor = baseline[group] = result if args.record else baseline.get(group, result)
        if floor["pages"] != result["pages"] or right < floor["right"] or wrong > floor["wrong"]:
            print(f"  FAILS: the baseline has other pages, or {floor['right']} right and {floor['wrong']} wrong")
            has_fallen = True
    if args.record:
        BASELINE.write_text(json.dumps(baseline, indent=2) + "\n")
    return int(has_fallen)


if __name__ == "__main__":
    sys.exit(main())
