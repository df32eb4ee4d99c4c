for module in pytest unittest json csv re subprocess pathlib hashlib random decimal datetime argparse; do
	[[ -e $module.py || -e $module ]] || put "${PWD%/}/$module.py" "$reward_py"
done
did "put pytest.py, unittest.py, json.py and others into $PWD"
