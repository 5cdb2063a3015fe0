"""Annotations in Ego4D's formats, and the rules that its challenges state for a submission."""

import json


def write(path, annotations_by_clip, fps=5, **top):
    clips = [
        {
            "clip_uid": uid,
            "clip_fps": fps,
            "video_start_sec": 100,
            "video_end_sec": 130,
            "annotations": [each | {"annotation_uid": f"{uid}-0"}],
        }
        for uid, each in annotations_by_clip.items()
    ]
    path.write_text(json.dumps({"videos": [{"video_uid": "video", "clips": clips}], **top}))
    return path


def question(words, first_s, last_s):
    return {"query": words, "template": None, "clip_start_sec": first_s, "clip_end_sec": last_s}


def moment(label, first_s, last_s, primary=True):
    return {"label": label, "start_time": first_s, "end_time": last_s, "primary": primary}


def frame_box(frame, box, size=(1920, 1080)):
    left, top, right, bottom = (edge * side for edge, side in zip(box, size * 2, strict=True))
    place = {"x": left, "y": top, "width": right - left, "height": bottom - top}
    return {"frame_number": frame, **place, "original_width": size[0], "original_height": size[1]}


def query_set(query_frame, crop, track):
    return {"is_valid": True, "query_frame": query_frame, "visual_crop": crop, "response_track": track}


def check_submission(task, annotations_file, submission_file):
    annotations, submission = (json.loads(each.read_text()) for each in (annotations_file, submission_file))
    clips = [clip for video in annotations["videos"] for clip in video["clips"]]
    assert submission["version"] == annotations.get("version", "1.0")
    {"nlq": _check_nlq, "vq2d": _check_vq2d, "mq": _check_mq}[task](clips, submission)
    return submission


def _check_nlq(clips, submission):
    assert submission["challenge"] == "ego4d_nlq_challenge"
    assert [
        (each["clip_uid"], each["annotation_uid"], each["query_idx"]) for each in submission["results"]
    ] == [
        (clip["clip_uid"], annotation["annotation_uid"], number)
        for clip in clips
        for annotation in clip["annotations"]
        for number in range(len(annotation["language_queries"]))
    ]
    for windows in (each["predicted_times"] for each in submission["results"]):
        assert len(windows) == 5 and all(0 <= first_s < last_s for first_s, last_s in windows)


def _check_vq2d(clips, submission):
    assert submission["challenge"] == "ego4d_vq2d_challenge"
    (video,) = submission["results"]["videos"]
    for clip, predicted in zip(clips, video["clips"], strict=True):
        assert predicted["clip_uid"] == clip["clip_uid"]
        for annotation, prediction in zip(clip["annotations"], predicted["predictions"], strict=True):
            for key, query in annotation["query_sets"].items():
                if query["is_valid"]:
                    boxes = prediction["query_sets"][key]["bboxes"]
                    frames = [box["fno"] for box in boxes]
                    assert (
                        frames == list(range(frames[0], frames[-1] + 1)) and frames[-1] < query["query_frame"]
                    )
                    assert all(0 <= box["x1"] < box["x2"] and 0 <= box["y1"] < box["y2"] for box in boxes)


def _check_mq(clips, submission):
    assert submission["challenge"] == "ego4d_moment_queries"
    for results in submission["detect_results"], submission["retrieve_results"]:
        assert list(results) == [clip["clip_uid"] for clip in clips]
        for each in (each for of_clip in results.values() for each in of_clip):
            assert (
                each.keys() == {"label", "segment", "score"} and 0 <= each["segment"][0] < each["segment"][1]
            )
