"""What decides the ranking in Table 1: each choice that differs from the paper's, or is open."""

import numpy as np

import viewfold as vf
from benchmarks.experiments.bodies import error
from benchmarks.experiments.leeds_models import COMPONENTS, VIEWS, four_models, within

R_HIP, L_HIP, R_SHOULDER, L_SHOULDER, NECK = map(
    vf.skeleton.JOINTS.index, ("r_hip", "l_hip", "r_shoulder", "l_shoulder", "neck")
)
TORSOS = {  # the joints whose means are the two ends
    "mid-shoulder to mid-hip": ([R_SHOULDER, L_SHOULDER], [R_HIP, L_HIP]),
    "neck to mid-hip": ([NECK], [R_HIP, L_HIP]),
    "left shoulder to right hip": ([L_SHOULDER], [R_HIP]),
}
DOMAINS = {
    "All ±135°": VIEWS,
    "The same, even in the angles": within(135, 135, 135, measure="angles"),
    "All rotations": vf.Views.uniform(),
    "Any yaw, others ±30°": within(180, 30, 30),
    "Yaw and pitch ±90°": within(90, 90, 0),
}
ALIGNMENTS = {
    "Affine, data space": {"transform": "affine", "space": "data"},
    "Affine, reference space": {"transform": "affine", "space": "reference"},
    "Similarity": {"transform": "similarity"},
}


def by_torso(captures, train, test):
    def errors(captures, train, test):
        return [error(model, test) for model in four_models(captures, train).values()]

    def scaled(shapes, top, bottom):
        lengths = np.linalg.norm(shapes[:, top].mean(1) - shapes[:, bottom].mean(1), axis=1)
        return shapes / lengths[:, None, None]

    sets = captures, train, test
    return {"Here": errors(*sets)} | {
        f"With the torso from {name}": errors(*(scaled(each, *ends) for each in sets))
        for name, ends in TORSOS.items()
    }


def by_poses_and_domain(captures, frames, test):
    """A pose is ordinary if its Procrustes distance from the mean pose is small."""
    ordinary, unusual = np.array_split(captures[vf.gpa(captures).distances.argsort()], 2)
    poses = {
        "The middle frames": captures,
        "Their more ordinary half": ordinary,
        "Their more unusual half": unusual,
        "Turned to face the camera": vf.skeleton.face_camera(captures),
        "30 frames of every trial": frames,
    }
    return {
        name: [error(vf.cspa(shapes, views, COMPONENTS), test) for views in DOMAINS.values()]
        for name, shapes in poses.items()
    }


def warped_errors(fit, test):
    """Warp each shape onto the reference, keep its leading components, and warp it back."""
    pca, placed = fit.pca(COMPONENTS), fit.project(test)
    kept = pca.synthesize(pca.project(test)) - placed.translations[:, None]
    restored = kept @ np.linalg.inv(placed.linear).transpose(0, 2, 1)
    return np.square(restored - test).sum(2).mean(1)


def by_baseline(captures, train, test):
    def fitted(shapes):
        return vf.sgpa_pca(shapes, COMPONENTS).project(test).error

    errors = {
        "CSPA-MoCap": vf.cspa(captures, VIEWS, COMPONENTS).project(test).error,
        "`sgpa_pca`": fitted(train),
        "`sgpa_pca` of the test set itself": fitted(test),
        "`sgpa_pca` of the first 50 skeletons": fitted(train[:50]),
    }
    fits = {name: vf.gpa(train, **options) for name, options in ALIGNMENTS.items()}
    errors |= {f"{name}; training set warped": fitted(fit.aligned) for name, fit in fits.items()}
    errors |= {f"{name}; both sets warped": warped_errors(fit, test) for name, fit in fits.items()}
    return {name: [each.mean(), np.median(each)] for name, each in errors.items()}


def report_causes(data, report, captures, train, test):
    sources = f"Data: {data.motions}; {data.athletes}."
    frames = vf.skeleton.unit_torso(np.concatenate(data.motions.values[0]))
    rows = by_poses_and_domain(captures, frames, test)
    caption = f"Mean squared error of CSPA-MoCap. {sources}"
    report.table("leeds-poses", ["Training poses", *DOMAINS], rows, caption)
    rows = by_baseline(captures, train, test)
    caption = f"Squared error over the test skeletons. {sources}"
    report.table("leeds-baseline", ["Model", "Mean", "Median"], rows, caption)
