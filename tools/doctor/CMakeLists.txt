lw_folder(doctor USES counters sampler snapshot LINKS lw_llvm_settings)
