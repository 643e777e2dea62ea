.PHONY: test wheel

test:
	python -m pytest -q

wheel:
	python -m pip wheel --no-deps -w dist .
