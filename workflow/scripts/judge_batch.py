"""Writes the manifest, the labels, the features and the mean predictions of a batch."""

from geld.base.files import map_array, save_array, save_arrays
from geld.base.objects import load_object
from geld.core.ensemble import Means
from geld.core.prepared import save_features
from geld.data.backbones.embedding import Decoded
from geld.data.backbones.prose import Prose, Sentences
from geld.data.manifest import Manifest
from geld.data.reference.batches import batch_prose, prepare_batch
from geld.data.settings import Score
from geld.data.survey import image_facts, read_sets
from geld.detect.assembly import background_of
from geld.detect.reference.batches import FittedReference
from geld.learners.storage import load_model
from geld.learners.training import predict_all
from geld.pipeline.job import running
from geld.pipeline.training_job import training_job

with running(globals()) as job, training_job(job) as (learner, task, rows):
    source, files, output = job.params.batch, job.input, job.output
    samples, _ = read_sets(Score(**source["reading"]), source["checksums"])
    decoded = Decoded.load(files.shard_features, files.shard_rest) if source["shards"] else None
    prose = batch_prose(Prose(**source["prose"]), samples)
    sentences = Sentences.join(prose, map(map_array, files.sentences))
    manifest, known = Manifest.load(files.reference_manifest), map_array(files.features)
    encoding = load_object(files.encoding)
    batch = prepare_batch(samples, decoded, sentences, encoding, (rows, known, manifest))
    batch.manifest.source |= image_facts(samples)
    models = (load_model(path, learner, task) for path in files.models)
    means = predict_all(learner, task.shared, models, batch.data, rows.target)
    theirs = Means.load(files.reference_means)
    background = background_of(manifest, rows.target, task.data.labels, theirs)
    save_arrays(
        output.means, vars(FittedReference(background, known, encoding).record(batch, means))
    )
    save_array(output.labels, batch.data.labels)
    save_features(output.features, batch.data.features[batch.scored])
    batch.manifest.save(output.manifest)
