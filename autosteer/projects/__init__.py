"""Projects: adding and cloning repositories, trust, and the settings in force."""
