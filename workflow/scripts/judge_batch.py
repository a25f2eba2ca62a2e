"""Writes the manifest, the labels, the features and the mean predictions of a batch."""

from geld.base.files import map_array, save_array
from geld.base.objects import load_object
from geld.core.ensemble import Means
from geld.core.prepared import save_features
from geld.data.backbones.embedding import Decoded
from geld.data.backbones.prose import Prose, Sentences
from geld.data.input_files import image_facts, read_sets
from geld.data.manifest import Manifest
from geld.data.reference.batches import batch_prose
from geld.data.settings import Score
from geld.learners.storage import load_model
from geld.pipeline.job import running
from geld.pipeline.training_job import training_job
from geld.steps.reference import TrainedReference

with running(globals()) as job, training_job(job) as (learner, task, rows):
    source, files, output = job.params.batch, job.input, job.output
    samples, _ = read_sets(Score(**source["reading"]), source["checksums"])
    decoded = Decoded.load(files.shard_features, files.shard_rest) if source["shards"] else None
    prose = batch_prose(Prose(**source["prose"]), samples)
    sentences = Sentences.join(prose, map(map_array, files.sentences))
    reference = TrainedReference(
        rows,
        Manifest.load(files.reference_manifest),
        map_array(files.features),
        task.data.labels,
        Means.load(files.reference_means),
        load_object(files.encoding),
        learner,
        task.shared,
    )
    models = (load_model(path, learner, task) for path in files.models)
    batch, means = reference.judge(samples, decoded, sentences, models)
    batch.manifest.source |= image_facts(samples)
    means.save(output.means)
    save_array(output.labels, batch.data.labels)
    save_features(output.features, batch.data.features[batch.scored])
    batch.manifest.save(output.manifest)
