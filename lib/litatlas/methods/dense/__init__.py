"""The top k of Q·Dᵀ for dense vectors, among the few targets whose bounds reach the k-th best score."""
