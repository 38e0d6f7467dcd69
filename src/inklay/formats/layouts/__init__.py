"""Layouts in files: COCO, RICO, YOLO and plans in; COCO and contact sheets out."""
