from autosteer.system.paths import Home


def test_a_data_folder_that_another_program_made_is_closed_to_other_users(tmp_path):
    tmp_path.chmod(0o755)
    Home(tmp_path).create()
    assert tmp_path.stat().st_mode & 0o777 == 0o700
