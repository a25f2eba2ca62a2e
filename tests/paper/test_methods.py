"""The mechanism that defines each method."""

from dataclasses import replace

import numpy as np
import pytest

from geld.base.errors import GeldError
from geld.base.settings import SettingError
from geld.core.prepared import Examples
from geld.core.targets.classification.target import ClassificationTarget
from geld.learners import Convnet, ExtraTrees, NumpyMlp
from geld.learners.base import TrainingSet
from geld.learners.forms import Form
from geld.learners.neural.network import TrainingStep
from geld.paper.evaluation.measures import detection
from geld.paper.methods import (
    Aum,
    AveLoss,
    Bnn,
    Cartography,
    CoTeaching,
    El2n,
    Forgetting,
    Geld,
    Loss,
    MentorNet,
    O2uNet,
    Random,
    Vog,
)
from geld.paper.methods.co_teaching import Exchange
from geld.paper.methods.mentor import fit_mentor
from geld.paper.methods.mentor_net import Mentoring, formula_examples, practice_examples
from samples import Watch, blobs, coloured_images

FEATURES, TRUE = blobs(240)
WRONG = np.arange(240) % 5 == 0
GIVEN = (TRUE + WRONG * (1 + np.arange(240) % 2)) % 3
TRAIN_SET = TrainingSet(
    Examples(FEATURES, GIVEN),
    np.arange(240),
    ClassificationTarget.numbered(3),
    Examples(*blobs(300, seed=1)),
)
LEARNER = NumpyMlp(epochs=12, batch_size=32, hidden=(16,))


def rng(seed=0):
    return np.random.default_rng(seed)


def scores(method, learner=LEARNER, train_set=TRAIN_SET):
    return method.score(method.run(learner, train_set, rng()), train_set.data.labels)


class Pupil:
    """A network whose losses are given, and which remembers its updates."""

    def __init__(self, losses):
        self.losses, self.updates = np.array(losses, dtype=float), []

    def batch_losses(self):
        return self.losses

    def update(self, rate, weights=None, decay=1):
        self.updates.append((weights, decay))


@pytest.mark.parametrize(
    "method",
    [
        Loss(),
        AveLoss(),
        Aum(),
        Cartography(),
        Forgetting(),
        El2n(),
        O2uNet(),
        CoTeaching(forget_rate=0.2, ramp_epochs=3),
        MentorNet(mentor="predefined", quantile=0.75, mentor_steps=600),
        MentorNet(mentor="data_driven", quantile=0.8, mentor_steps=600),
    ],
    ids=lambda method: method.variant,
)
def test_plain_wrong_labels_are_found(method):
    assert detection(scores(method), WRONG, [1])["f1"].item() > 90


def test_random_scores_find_no_more_than_chance():
    assert 5 < detection(scores(Random()), WRONG, [1])["f1"].item() < 35


def test_the_scores_of_a_recorded_run_follow_their_definitions():
    record = {
        "losses": np.array([[8, 1], [4, 2], [2, 3], [1, 6]]),
        "margins": np.array([[1, -1], [-2, -1], [3, -3], [-4, -1]]),
        "errors": np.array([[0.1, 0.2], [0.3, 0.4], [0.5, 0.6], [0.7, 0.8]]),
        "best_epoch": np.array(2),
    }
    given = np.exp(-record["losses"])
    for method, expected in [
        (Loss(), [4, 2]),
        (AveLoss(), [1.5, 4.5]),
        (AveLoss(last_epochs=4), [3.75, 3]),
        (Aum(), [0.5, 1.5]),
        (Aum(first_epochs=1), [-1, 1]),
        (Cartography(), 1 - given.sum(axis=0) / 4),
        (Cartography(region="ambiguous"), np.sqrt((given**2).mean(0) - given.mean(0) ** 2)),
        (Forgetting(), [2, 4]),
        (El2n(), [0.1, 0.2]),
        (El2n(epoch=3), [0.5, 0.6]),
    ]:
        assert method.score(record, GIVEN[:2]) == pytest.approx(expected), method
        assert method.run_settings(0.2) == Loss().run_settings(None)


def test_the_recorded_run_holds_each_epochs_margins_and_errors():
    history = []
    LEARNER.fit(TRAIN_SET, rng(), Watch(lambda network: history.append(network.predict(FEATURES))))
    record = Loss().run(LEARNER, TRAIN_SET, rng())
    for epoch, row in [(0, 0), (5, 7), (11, 239)]:
        log_probs, label = history[epoch][row], GIVEN[row]
        lead = log_probs[label] - np.delete(log_probs, label).max()
        distance = np.sqrt(((np.exp(log_probs) - np.eye(3)[label]) ** 2).sum())
        found = [record[name][epoch, row] for name in ("losses", "margins", "errors")]
        assert found == pytest.approx([-log_probs[label], lead, distance], abs=1e-5)


@pytest.mark.parametrize("with_validation", [True, False])
def test_a_baseline_run_trains_on_every_row(with_validation):
    random = Examples(rng().normal(size=(60, 50)), rng(1).integers(0, 3, 60))
    train_set = TrainingSet(
        random, np.arange(60), ClassificationTarget.numbered(3), random if with_validation else None
    )
    record = Loss().run(NumpyMlp(epochs=30, batch_size=16), train_set, rng())
    assert record["losses"].shape == (30, 60)
    assert record["losses"][-1].max() < 0.1  # Random labels are learnt only by being trained on.


def test_o2u_net_pretrains_and_then_cycles_its_rate_on_small_batches(monkeypatch):
    network_type, steps = type(LEARNER.network(TRAIN_SET, rng())), []
    update = network_type.update

    def spy(network, rate):
        steps.append((rate, network.batch_losses().copy()))
        update(network, rate)

    monkeypatch.setattr(network_type, "update", spy)
    found = scores(O2uNet(pretraining_epochs=4, cyclical_epochs=12), NumpyMlp(batch_size=240))
    assert [rate for rate, _ in steps[:4]] == pytest.approx([0.01, 0.005, 0.001, 0.001])
    sawtooth = [0.0091 - 0.0009 * epoch for epoch in range(10)]
    assert [rate for rate, _ in steps[4::15]] == pytest.approx([*sawtooth, *sawtooth[:2]])
    assert {len(losses) for _, losses in steps[4:]} == {16}
    assert len(steps) == 4 + 12 * 15
    assert found.sum() == pytest.approx(0, abs=1e-6)  # Each epoch's mean is taken off.


def test_each_co_teaching_network_learns_what_the_other_finds_easy():
    method = CoTeaching(forget_rate=0.5, ramp_epochs=5)
    assert [method.kept_share(epoch) for epoch in (1, 3, 5, 9)] == [1, 0.75, 0.5, 0.5]
    first, second = Pupil([1, 2, 3, 4]), Pupil([9, 0, 8, 1])
    Exchange(method, TRAIN_SET.data, 9).step(
        [first, second], TrainingStep(np.arange(4), 5, 0.5, 0.1, rng())
    )
    assert first.updates[0][0].tolist() == [0, 2, 0, 2]
    assert second.updates[0][0].tolist() == [2, 2, 0, 0]
    losses = method.run(LEARNER, TRAIN_SET, rng())["losses"]
    assert not np.allclose(*losses)
    assert (method.score({"losses": losses}, GIVEN) == np.minimum(*losses)).all()


def test_co_teaching_is_told_the_nominal_noise_rate():
    assert CoTeaching().run_settings(0.4)["forget_rate"] == 0.4
    assert CoTeaching(forget_rate=0).run_settings(0.4)["forget_rate"] == 0
    with pytest.raises(SettingError):
        CoTeaching().run_settings(None)


def test_the_loss_orders_the_samples_that_a_mentor_cannot_tell_apart():
    record = {"doubts": np.array([1e-5, 1e-7, 0.5, 1]), "losses": np.array([1, 2, 40, 3])}
    assert MentorNet().score(record, GIVEN[:4]).argsort().tolist() == [0, 1, 2, 3]


def test_the_predefined_mentor_learns_its_curriculum():
    mentor = fit_mentor(*formula_examples(generator := rng()), 3000, generator, squared=True)

    def weight(excess, percents):
        return mentor.weigh(np.array([[5, excess, each] for each in percents])).mean()

    assert min(weight(3, range(18)), weight(-3, range(19, 100))) > 0.9
    assert weight(3, range(19, 100)) < 0.1


def test_the_data_driven_mentor_learns_from_the_validation_set_alone():
    blind = replace(TRAIN_SET, data=Examples(np.full_like(FEATURES, np.nan), GIVEN))
    inputs, right = practice_examples(LEARNER, blind, TRAIN_SET.validation, rng())
    assert right.mean() == pytest.approx(0.8, abs=0.06)
    assert (inputs[:, 1] > 0).mean() == pytest.approx(0.1, abs=0.01)
    weights = fit_mentor(inputs, right, 400, rng(), squared=False).weigh(inputs)
    assert weights[right].mean() > 0.9 > 0.3 > weights[~right].mean()
    with pytest.raises(GeldError, match="validation rows"):
        scores(MentorNet(quantile=0.5), train_set=replace(TRAIN_SET, validation=None))


def test_a_mentors_weights_reach_the_student_after_the_burn_in():
    shown = []

    def weigh(inputs):
        shown.append(inputs)
        return (inputs[:, 1] < 0) * 0.5

    callback, pupil = Mentoring(MentorNet(quantile=0.5), weigh, 101, 10), Pupil(range(101))
    for epoch, progress in [(1, 0.0), (6, 0.5)]:
        callback.step([pupil], TrainingStep(np.arange(101), epoch, progress, 0.1, rng()))
    assert [each[0].tolist() for each in shown] == [[0, -25, 0], [0, -37.5, 18]]
    (early, _), (late, decay) = pupil.updates
    assert sorted(early) == [0] * 51 + [1] * 50
    assert set(late[:38]) == {0, 0.5}
    assert not late[38:].any()
    assert decay == late.mean()
    assert callback.record["doubts"][5].tolist() == [0.5] * 38 + [1] * 63
    assert MentorNet().run_settings(0.6)["quantile"] == 0.55


@pytest.mark.parametrize(
    ("stage", "epochs"), [("early", [0, 1, 2]), ("late", [2, 3, 4]), ("spread", [0, 2, 4])]
)
def test_vog_is_the_deviation_of_the_input_gradients(stage, epochs):
    images = coloured_images(GIVEN[:12], side=6)
    train_set, seen = (
        TrainingSet(Examples(images, GIVEN[:12]), np.arange(12), ClassificationTarget.numbered(3)),
        {"logit": [], "loss": []},
    )
    learner = Convnet(widths=(4,), epochs=5, batch_size=12, learning_rate=0.1)

    def look(network):
        for of, history in seen.items():
            history.append(network.input_gradients(images, GIVEN[:12], of))

    learner.fit(train_set, rng(), Watch(look))
    logit, loss = (np.array(each)[epochs] for each in seen.values())
    raw = scores(Vog(stage=stage, normalise=False), learner, train_set)
    assert raw == pytest.approx(logit.mean(axis=-1).std(axis=0).mean(axis=(1, 2)), rel=1e-3)
    norms = scores(Vog(stage=stage, normalise=False, reading="norms"), learner, train_set)
    assert norms == pytest.approx(np.sqrt((loss**2).sum(axis=(2, 3, 4))).var(axis=0), rel=1e-3)
    elements = scores(Vog(stage=stage, normalise=False, reading="elements"), learner, train_set)
    assert elements == pytest.approx(loss.mean(axis=-1).std(axis=0).mean(axis=(1, 2)), rel=1e-3)


def test_vog_is_standardised_within_each_class():
    found = Vog().score({"raw": np.array([1.0, 30, 3, 10, 7])}, np.array([0, 1, 0, 1, 2]))
    assert found.tolist() == [-1, 1, 1, -1, 0]
    assert Vog().run_settings(None) == Vog(normalise=False).run_settings(None)


def test_the_bnn_is_unsure_between_the_classes():
    features = FEATURES.copy()
    features[:10] = 2 * (np.eye(6)[0] + np.eye(6)[1])
    train_set = replace(TRAIN_SET, data=Examples(features, TRUE), rows=np.arange(10, 240))
    record = Bnn(passes=30).run(LEARNER, train_set, rng())
    for uncertainty in ("confidence", "entropy", "mutual_information"):
        found = Bnn(uncertainty=uncertainty).score(record, TRUE)
        assert found[:10].min() > np.quantile(found[10:], 0.9) > 0
    assert len(set(found[:10])) == 10  # Equal rows differ only by their dropout.


def test_a_subset_model_learns_from_just_that_share_of_the_rows():
    random = Examples(rng().normal(size=(200, 80)), rng(1).integers(0, 10, 200))
    log_probs = Form(subset=0.3).predict(
        ExtraTrees(trees=5),
        TrainingSet(random, np.arange(100), ClassificationTarget.numbered(10)),
        rng(),
    )
    memorised = log_probs[np.arange(200), random.labels] > -1e-3
    assert memorised[:100].sum() == 30
    assert not memorised[100:].any()


def test_dropout_passes_vary_without_training():
    form = Form(dropout=0.3)
    start = form.pretrain(LEARNER, TRAIN_SET, rng())
    unlabelled = replace(TRAIN_SET, data=Examples(FEATURES, 0 * GIVEN), initial_weights=start)
    first, second = (form.predict(LEARNER, unlabelled, rng(seed)) for seed in (1, 2))
    assert not np.allclose(first, second, atol=0.1)
    assert (first.argmax(axis=1) == TRUE).mean() > 0.85


def test_clean_labels_for_the_start_need_a_warm_start():
    with pytest.raises(ValueError, match="needs warm_start"):
        Form(warm_labels="clean")


def test_a_warm_start_stays_near_its_checkpoint():
    form = Form(warm_start=True, warm_epochs=3)
    train_set = replace(TRAIN_SET, initial_weights=form.pretrain(LEARNER, TRAIN_SET, rng()))
    first, second = (form.predict(LEARNER, train_set, rng(seed)) for seed in (1, 2))
    assert 0 < np.abs(first - second).max() < 1e-2
    assert (first.argmax(axis=1) == TRUE).mean() > 0.95


@pytest.mark.parametrize(
    ("method", "learner", "message"),
    [
        (O2uNet(), ExtraTrees(), "trains by epochs"),
        (Geld(warm_start=True), ExtraTrees(), "trains by epochs"),
        (Geld(dropout=0.2), NumpyMlp(hidden=()), "hidden layer"),
        (Bnn(), NumpyMlp(hidden=()), "hidden layer"),
        (Vog(snapshots=4), NumpyMlp(epochs=3), "more snapshots"),
        (El2n(epoch=4), NumpyMlp(epochs=3), "past the learner's"),
    ],
)
def test_a_method_objects_to_a_learner_that_it_cannot_use(method, learner, message):
    assert message in method.objection(learner)
    assert method.objection(NumpyMlp()) is None
