"""Errors of LDRL's variants, cosine scoring and PLDA, on utterances held out of a run's training set.

Usage: python tests/bench/ldrl_variants.py NTIMIT_WORK [ivector_plda|extended]...

Each of two turns holds a quarter of the MFCC vectors out of the back ends, but not of the extractor.
"""

import sys
from collections import Counter
from dataclasses import replace

import numpy as np

from spkrec.backends.back_end import BackEndSettings, train_back_end
from spkrec.backends.labelled import LabelledEmbeddings
from spkrec.backends.ldrl.lookup import LookupSettings, lookup_table
from spkrec.backends.ldrl.training import LdrlSettings, train_ldrl
from spkrec.backends.transforms import unit_length
from spkrec.io.tables import Table
from spkrec.io.vectors import read_labelled

WCCN = "wccn,length-norm"


def part(data, rows):
    return LabelledEmbeddings(data.vectors[rows], data.labels[rows], data.speakers)


def with_encoding(back_end, bend, train, tests):
    """Cosine scores of [y; Cy], with y bent after the ridge regression."""

    def encode(vectors):
        latent = bend(back_end.scorer.encode(back_end.transform.apply(vectors)))
        return np.hstack([latent, latent @ back_end.scorer.classifier.T])

    known = encode(train.vectors)
    centre = known.mean(axis=0)
    anchors = unit_length(train.with_vectors(unit_length(known - centre)).means)
    return (encode(tests) - centre) @ anchors.T


def variants(train, tests, mean_frames):
    def scores(back_end):
        return back_end.embed_tests(tests) @ back_end.enroll(train).T

    def ldrl(table, **changes):
        return train_ldrl(train, dict(zip(train.speakers, table, strict=True)), LdrlSettings(**changes))

    for method in ("plda", "cosine"):
        yield method, scores(train_back_end(train, BackEndSettings(method=method, transform=WCCN)))
    cepstra = lookup_table(mean_frames, LookupSettings())
    means = lookup_table(train, LookupSettings(standardise=False))
    default = ldrl(cepstra)
    yield "default LDRL", scores(default)
    yield "a table of noise", scores(ldrl(cepstra, random_table=True))
    yield "a table of mean vectors", scores(ldrl(means))
    for size in (200, 1800):
        yield f"h = {size}", scores(ldrl(cepstra, latent_size=size))
    yield "ridge 3", scores(replace(default, scorer=replace(default.scorer, ridge=3)))
    yield "non-negative y", with_encoding(default, lambda y: y.clip(0), train, tests)
    yield "sparse y", with_encoding(default, lambda y: y - y.clip(-y.std() / 2, y.std() / 2), train, tests)
    yield "tuned", scores(ldrl(means, transform=WCCN, ridge=3))


def main(work, *kinds):
    mean_frame = {key: frames.mean(axis=0) for key, frames in Table(f"scp:{work}/exp/mfcc/train/feats.scp")}
    for kind in kinds or ("ivector_plda", "extended"):
        data = read_labelled(f"scp:{work}/exp/mfcc/train/{kind}.scp", f"{work}/data/train/utt2spk", set())
        frames = data.with_vectors(np.array([mean_frame[key] for key in data.keys]))
        errors, tests = Counter(), 0
        for turn in range(2):
            held = np.arange(len(data.labels)) % 4 == turn
            tests += held.sum()
            for name, scores in variants(part(data, ~held), data.vectors[held], part(frames, ~held)):
                errors[name] += (scores.argmax(axis=1) != data.labels[held]).sum()
        for name, count in errors.items():
            print(f"{kind}, {name}: {count} errors in {tests}")


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
