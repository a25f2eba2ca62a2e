"""The offline HTML report in which a person reviews the scored rows."""
