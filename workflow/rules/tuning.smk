# For `fine_tune`, what the fits share is a backbone's work, and so needs its files and a GPU.


use rule precompute as run_frozen with:
    input:
        features=f"{PATHS.work}/data/{{folder}}/features.npy",
        backbone=lambda wildcards: PATHS.own(PATHS.backbone),
    wildcard_constraints:
        shared=r"fine_tune-[^/]+",
    threads: CONFIG.threads
    resources:
        **needs("run_frozen"),


ruleorder: run_frozen > precompute
