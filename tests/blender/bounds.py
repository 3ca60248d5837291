"""Run by Blender: `-- FILE CLIP FRAME...` prints the box round the skinned mesh at each frame, Y up."""

import json
import sys

import bpy
import numpy


def main(path: str, clip: str, frames: list[int]) -> None:
    # Blender 3.4's importer uses an alias that NumPy 1.24 dropped.
    vars(numpy).setdefault("bool", bool)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    if path.endswith(".fbx"):
        bpy.ops.import_scene.fbx(filepath=path, anim_offset=0)
    else:
        bpy.ops.import_scene.gltf(filepath=path)
    armature = next(item for item in bpy.data.objects if item.type == "ARMATURE")
    armature.animation_data.action = next(a for a in bpy.data.actions if clip in a.name)
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        skinned = next(item for item in armature.children if item.type == "MESH")
        posed = skinned.evaluated_get(bpy.context.evaluated_depsgraph_get())
        places = [posed.matrix_world @ vertex.co for vertex in posed.data.vertices]
        upright = numpy.array([[place.x, place.z, -place.y] for place in places])
        print(json.dumps([upright.min(0).tolist(), upright.max(0).tolist()]))


if __name__ == "__main__":
    arguments = sys.argv[sys.argv.index("--") + 1 :]
    main(arguments[0], arguments[1], [int(frame) for frame in arguments[2:]])
