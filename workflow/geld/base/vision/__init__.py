"""Pretrained image networks, which `data` embeds with and `learners` fine-tunes."""
