skip_dict = {
    "test_indexing_xpu.py": None,
    "test_nn_xpu.py": None,
}
