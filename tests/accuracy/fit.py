"""Fits the weights of drafting to folders of labelled pages, and prints their accuracy, cross-validated by site.

The options of a choice compete in a softmax, and lists also with "no list". A penalty holds each weight near its value
in priors.json, since a few hundred pages settle little. Confidence is a logistic fit on the choices made out of fold.
The features of a list depend on its columns, so after a change to those, run this twice.
"""

import argparse
import json
import zlib
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logsumexp

from rulecrawler.infer.draft.confidence import CONFIDENCE
from rulecrawler.infer.scoring import model
from tests.accuracy import corpus
from tests.accuracy.observations import observe_all

PRIORS = json.loads(Path(__file__).with_name("priors.json").read_text())
CHOICES = {"title": ["title"], "link": ["link"], "date": ["date"], "list": ["list", "no list"]}
FOLDS = 5
PENALTY, PENALTY_OF_CONFIDENCE = 15, 0.3
BANDS = (0.95, 0.8, 0.5, 0)


def names_of(choice):
    return [(part, name) for part in CHOICES[choice] for name in PRIORS[part]]


def examples_of(page, choice, names):
    """Each is a table with a row of features for each option, and which of those are right."""
    if choice != "list":
        tables = [[[one.features[name] for _, name in names] for one in options] for options in page.columns[choice]]
        answers = [[one.is_right for one in options] for options in page.columns[choice]]
        return [(np.array(table), np.array(right)) for table, right in zip(tables, answers, strict=True) if right]
    if not page.page:
        return []
    rows = [[option.features[name] if part == "list" else 0 for part, name in names] for option in page.options]
    rows.append([page.page[name] if part == "no list" else 0 for part, name in names])
    return [(np.array(rows), np.array([*(option.is_right for option in page.options), not page.has_list]))]


def _telling(pages, choice, names):
    """The examples that have a right option and a wrong one. Each page counts once."""
    for page in pages:
        examples = [one for one in examples_of(page, choice, names) if one[1].any() and not one[1].all()]
        yield from ((table, right, 1 / len(examples)) for table, right in examples)


def fit(pages, choice, names):
    """Returns the weights, and the sharpness after them."""
    examples, sharpness = list(_telling(pages, choice, names)), PRIORS["sharpness"][choice]
    prior = np.array([*(PRIORS[part][name] for part, name in names), sharpness])
    penalties = np.array([PENALTY] * len(names) + [PENALTY / sharpness**2])

    def loss(weights):
        total, slope = penalties @ (weights - prior) ** 2, 2 * penalties * (weights - prior)
        for table, right, share in examples:
            sums = table @ weights[:-1]
            odds = np.exp(weights[-1] * (sums - sums.max())) + 1e-200
            excess = share * (odds / odds.sum() - right * odds / odds[right].sum())
            total += share * np.log(odds.sum() / odds[right].sum())
            slope += np.append(weights[-1] * excess @ table, excess @ sums)
        return total, slope

    return minimize(loss, prior, jac=True, method="L-BFGS-B").x


def fold_of(page):
    return zlib.crc32(page.site.encode()) % FOLDS


def by_fold(pages, choice, names):
    return [fit([page for page in pages if fold_of(page) != fold], choice, names) for fold in range(FOLDS)]


def cross_validated(pages, choice, names):
    """The number of pages on which the choice goes wrong, and the log loss."""
    wrong = loss = 0
    for fold, weights in enumerate(by_fold(pages, choice, names)):
        for table, right, share in _telling([page for page in pages if fold_of(page) == fold], choice, names):
            logits = weights[-1] * table @ weights[:-1]
            wrong, loss = (
                wrong + share * ~right[logits.argmax()],
                loss + share * (logsumexp(logits) - logsumexp(logits[right])),
            )
    return f"{wrong:.1f} wrong, log loss {loss:.2f}"


def choose(page, weights):
    """The option that `add` would take, with its chance, as `rank.chance_of` has it; None for no list."""
    if not page.page:
        return page.options[0] if page.options else None
    [(table, _)] = examples_of(page, "list", names_of("list"))
    odds = np.exp(weights[-1] * (table @ weights[:-1]))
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


def out_of_fold(pages):
    weights = by_fold(pages, "list", names_of("list"))
    return [choose(page, weights[fold_of(page)]) for page in pages]


def _features(option):
    values = CONFIDENCE.values(option.reading)
    return [values[name] for name in PRIORS["confidence"]]


def fit_confidence(chosen):
    table, right = np.array([_features(one) for one in chosen if one]), np.array([o.is_right for o in chosen if o])
    prior = np.array(list(PRIORS["confidence"].values()))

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


def ablate(pages):
    for choice in CHOICES:
        for left_out in (None, *names_of(choice)):
            names = [name for name in names_of(choice) if name != left_out]
            print(f"{choice} without {left_out and left_out[1]}: {cross_validated(pages, choice, names)}")


def write(pages, chosen):
    fitted = json.loads(json.dumps(PRIORS))
    for choice in CHOICES:
        *weights, fitted["sharpness"][choice] = fit(pages, choice, names_of(choice)).round(2).tolist()
        for (part, name), weight in zip(names_of(choice), weights, strict=True):
            fitted[part][name] = weight
    fitted["confidence"] = dict(zip(PRIORS["confidence"], fit_confidence(chosen).round(2).tolist(), strict=True))
    Path(model.__file__).with_name("weights.json").write_text(json.dumps(fitted, indent=2) + "\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+")
    parser.add_argument("--write", action="store_true", help="replace weights.json")
    parser.add_argument("--ablate", action="store_true", help="also refit without each feature")
    args = parser.parse_args()
    pages = observe_all([*corpus.load(args.folders), *corpus.generated()])
    report(pages, chosen := out_of_fold(pages))
    if args.ablate:
        ablate(pages)
    if args.write:
        write(pages, chosen)


if __name__ == "__main__":
    main()
