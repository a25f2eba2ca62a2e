"""The steps from a user's input to its scores, and every decision that is made on the way.

`api` calls them one after another in the caller's process. `pipeline` plans a job for each, and
its scripts pass the same values through files. Neither decides anything by itself.

| Step | Function |
|---|---|
| Choose the backbones | `steps.survey.survey` |
| Embed images and texts | `data.backbones` |
| Choose and encode columns, find copies | `data.preparation.prepare` |
| Choose the learner | `steps.learner` |
| Split, train each (k, m), aggregate | `learners.training` |
| Predict a batch with a reference's models | `steps.reference.TrainedReference.judge` |
| Detect wrong labels, and summarise | `detect.assembly.assemble`, `steps.summary.method_facts` |
"""
