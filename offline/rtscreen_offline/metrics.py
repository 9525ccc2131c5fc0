"""Figures from labels and scores."""

from sklearn import metrics

from rtscreen.values import Array


def figures(labels: Array, scores: Array) -> dict[str, float]:
    called = scores >= 0.5
    return {
        "count": len(labels),
        "accuracy": float(metrics.accuracy_score(labels, called)),
        "balanced_accuracy": float(metrics.balanced_accuracy_score(labels, called)),
        "precision": float(metrics.precision_score(labels, called, zero_division=0)),
        "recall": float(metrics.recall_score(labels, called)),
        "specificity": float(metrics.recall_score(labels, called, pos_label=0)),
        "f1": float(metrics.f1_score(labels, called)),
        "auc": float(metrics.roc_auc_score(labels, scores)),
        "majority_baseline": float(max(labels.mean(), 1 - labels.mean())),
    }
