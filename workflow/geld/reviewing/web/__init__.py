"""The review page, as `geld review` serves it and as `report.html` holds it."""
