"""The manual's examples, references and links. tests/cluster/policy_enforced/test_manual.py runs the rest."""
