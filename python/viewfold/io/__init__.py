"""Reads landmarks, motion capture and images from the files that people have."""

from viewfold.io._images import image_files, read_images
from viewfold.io._landmarks import Landmarks, flip_y
from viewfold.io._read import read_landmarks

__all__ = ["Landmarks", "flip_y", "image_files", "read_images", "read_landmarks"]
