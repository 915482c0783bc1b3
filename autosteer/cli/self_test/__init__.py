"""`autosteer doctor --self-test`: the main job, done once where it can harm nothing."""
