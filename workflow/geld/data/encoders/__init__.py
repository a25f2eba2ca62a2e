"""From the columns of a table to numbers. No encoder sees a label, so all folds share them."""
