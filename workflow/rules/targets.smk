# A target for each exhibit, as in `snakemake table_2`. It is included last, to know the other rules.

from geld.pipeline.planning.exhibits import exhibit_files

for exhibit, files in exhibit_files(CONFIG).items():
    is_taken = exhibit == "all" or workflow.is_rule(exhibit)

    rule:
        name:
            f"exhibit_{exhibit}" if is_taken else exhibit
        input:
            [PATHS.result(file) for file in files],
