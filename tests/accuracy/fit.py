"""Fits the weights of drafting to folders of labelled pages, and prints their accuracy, cross-validated by site.

Candidates compete in a softmax with "no list". A penalty holds each weight near its value in priors.json, since a few
hundred pages settle little. Confidence is a logistic fit on the choices made out of fold.
"""

import argparse
import json
import zlib
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logsumexp

from rulecrawler.infer.draft import confidence
from rulecrawler.infer.scoring import model
from tests.accuracy import corpus
from tests.accuracy.observations import observe_all

PRIORS = json.loads(Path(__file__).with_name("priors.json").read_text())
FOLDS = 5
PENALTY, PENALTY_OF_CONFIDENCE = 15, 0.3
BANDS = (0.95, 0.8, 0.5, 0)


def table_of(page, names):
    """A row for each option, and a last one for "no list"."""
    rows = [[option.features[name] if choice == "list" else 0 for choice, name in names] for option in page.options]
    return np.array([*rows, [page.page[name] if choice == "no list" else 0 for choice, name in names]])


def fit_lists(pages, names):
    """Returns the weights, and the sharpness after them."""
    answers = [([option.is_right for option in page.options] + [not page.has_list], page) for page in pages]
    examples = [(table_of(page, names), np.array(right)) for right, page in answers if page.page and any(right)]
    prior = np.array([*(PRIORS[choice][name] for choice, name in names), PRIORS["sharpness"]])
    penalties = np.array([PENALTY] * len(names) + [PENALTY / PRIORS["sharpness"] ** 2])

    def loss(weights):
        total, slope = penalties @ (weights - prior) ** 2, 2 * penalties * (weights - prior)
        for table, right in examples:
            sums = table @ weights[:-1]
            logits = weights[-1] * sums
            of_all, of_right = logsumexp(logits), logsumexp(logits[right])
            excess = np.exp(logits - of_all) - right * np.exp(np.minimum(logits - of_right, 0))
            total, slope = total + of_all - of_right, slope + np.append(weights[-1] * excess @ table, excess @ sums)
        return total, slope

    return minimize(loss, prior, jac=True, method="L-BFGS-B").x


def choose(page, names, weights):
    """The option that `add` would take, with its chance, as `rank.chance_of` has it; None for no list."""
    if not page.page:
        return page.options[0] if page.options else None
    odds = np.exp(weights[-1] * (table_of(page, names) @ weights[:-1]))
    best, *others = np.argsort(-odds)
    if best == len(page.options):
        return None
    lists = [best]
    for place in others:
        known = (page.options[at] for at in lists if at < len(page.options))
        if not any(place in option.same_list | option.repeats for option in known):
            lists.append(place)
    chosen = page.options[best]
    return chosen._replace(reading=chosen.reading._replace(chance=odds[best] / odds[lists].sum()))


def fold_of(page):
    return zlib.crc32(page.site.encode()) % FOLDS


def out_of_fold(pages, names):
    weights = [fit_lists([page for page in pages if fold_of(page) != fold], names) for fold in range(FOLDS)]
    return [choose(page, names, weights[fold_of(page)]) for page in pages]


def _features(option):
    return list(model.measured(confidence.FEATURES, option.reading).values())


def fit_confidence(chosen):
    table, right = np.array([_features(one) for one in chosen if one]), np.array([o.is_right for o in chosen if o])
    prior = np.array([PRIORS["confidence"][feature.name] for feature in confidence.FEATURES])

    def loss(weights):
        margins = np.where(right, 1, -1) * (table @ weights)
        return np.logaddexp(0, -margins).sum() + PENALTY_OF_CONFIDENCE * ((weights - prior) ** 2).sum()

    return minimize(loss, prior).x


def is_right(page, option):
    return option.is_right if option else not page.has_list


def report(pages, chosen):
    weights = [
        fit_confidence([one for page, one in zip(pages, chosen, strict=True) if fold_of(page) != fold])
        for fold in range(FOLDS)
    ]
    counts, bands = Counter(), Counter()
    for page, option in zip(pages, chosen, strict=True):
        sureness = expit(weights[fold_of(page)] @ _features(option)) if option else 0
        saved = option if sureness >= PRIORS["cutoff"] else None
        counts.update({(page.folder, "all"): 1, (page.folder, "right"): is_right(page, saved)})
        counts[page.folder, "wrong"] += bool(saved and not saved.is_right)
        if option and page.folder not in corpus.MADE_UP:
            band = next(band for band in BANDS if sureness >= band)
            bands.update({(band, "all"): 1, (band, "right"): option.is_right})
        if not is_right(page, saved):
            hopeless = page.has_list and not any(one.is_right for one in page.options)
            print(f"  {page.folder}/{page.name}: confidence {sureness:.2f}" + ", no candidate is right" * hopeless)
    for folder in dict.fromkeys(page.folder for page in pages):
        right, size, wrong = (counts[folder, name] for name in ("right", "all", "wrong"))
        print(f"{folder}: {right} of {size} right, {wrong} wrong rules saved")
    for band in BANDS:
        print(f"confidence from {band}: {bands[band, 'right']} of {bands[band, 'all']} right")


def feature_names(pages):
    options = next(page.options for page in pages if page.options)
    of_pages = next(page.page for page in pages if page.page)
    return [*(("list", name) for name in options[0].features), *(("no list", name) for name in of_pages)]


def ablate(pages, names):
    for left_out in (None, *names):
        chosen = out_of_fold(pages, [name for name in names if name != left_out])
        print(f"without {left_out or 'nothing'}: {sum(map(is_right, pages, chosen))} of {len(pages)} chosen right")


def write(pages, names, chosen):
    *weights, sharpness = fit_lists(pages, names).round(2).tolist()
    fitted = {"list": {}, "no list": {}, "sharpness": sharpness, "cutoff": PRIORS["cutoff"]}
    for (choice, name), weight in zip(names, weights, strict=True):
        fitted[choice][name] = weight
    sureness = fit_confidence(chosen).round(2).tolist()
    fitted["confidence"] = dict(zip((feature.name for feature in confidence.FEATURES), sureness, strict=True))
    Path(model.__file__).with_name("weights.json").write_text(json.dumps(fitted, indent=2) + "\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+")
    parser.add_argument("--write", action="store_true", help="replace weights.json")
    parser.add_argument("--ablate", action="store_true", help="also refit without each feature")
    args = parser.parse_args()
    pages = observe_all([*(case for case in corpus.load(args.folders) if not case.is_set_aside), *corpus.generated()])
    names = feature_names(pages)
    report(pages, chosen := out_of_fold(pages, names))
    if args.ablate:
        ablate(pages, names)
    if args.write:
        write(pages, names, chosen)


if __name__ == "__main__":
    main()
