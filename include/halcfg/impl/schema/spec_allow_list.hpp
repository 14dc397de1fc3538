// What a transform, tuning or PDL spec in a profile may contain: operations that match and rewrite
// the model, and none that add a kernel or a call, run a pass or name a file. The lists are code,
// so that no layer can extend them. A `*` matches any text.
#pragma once

#include "halcfg/impl/support/text.hpp"

namespace halcfg::detail::spec_allow_list {

/// Operations of the spec itself, and those of the model that it may describe or create.
inline constexpr std::string_view operations =
    "builtin.module "
    // Control flow, handles and parameters.
    "transform.alternatives transform.annotate transform.cast transform.collect_matching "
    "transform.foreach transform.foreach_match transform.get_* transform.include "
    "transform.merge_handles transform.named_sequence transform.num_associations "
    "transform.param.constant transform.print transform.replicate transform.select "
    "transform.sequence transform.split_handle transform.verify transform.yield "
    // Matchers.
    "transform.match.* transform.iree.match.* transform.structured.match "
    // Rewrites.
    "transform.apply_cse transform.apply_dce transform.apply_licm transform.apply_patterns "
    "transform.apply_patterns.* transform.loop.coalesce transform.loop.peel transform.loop.unroll "
    "transform.memref.erase_dead_alloc_and_stores transform.structured.convert_conv2d_to_img2col "
    "transform.structured.decompose transform.structured.fuse "
    "transform.structured.fuse_into_containing_op transform.structured.generalize "
    "transform.structured.hoist_* transform.structured.interchange transform.structured.lower_pack "
    "transform.structured.lower_unpack transform.structured.pack transform.structured.pack_* "
    "transform.structured.pad transform.structured.specialize transform.structured.split "
    "transform.structured.split_reduction transform.structured.tile_* "
    "transform.structured.transpose_* transform.structured.vectorize* "
    "transform.iree.apply_licm transform.iree.bufferize transform.iree.copy_tensor_operand "
    "transform.iree.create_async_groups transform.iree.decompose_aggregate_op "
    "transform.iree.eliminate_* transform.iree.flatten_forall_mapping transform.iree.forall_to_* "
    "transform.iree.fuse_* transform.iree.gpu_distribute_shared_memory_copy "
    "transform.iree.hoist_static_alloc transform.iree.map_nested_forall_to_gpu_threads "
    "transform.iree.pack_shared_memory_alloc transform.iree.pipeline_shared_memory_copies "
    "transform.iree.populate_workgroup_count_region_using_num_threads_slice "
    "transform.iree.promote_operands transform.iree.reduce_shared_memory_bank_conflicts "
    "transform.iree.vector.* "
    // PDL, without its native rewrite, which creates a call to an external function.
    "pdl.apply_native_constraint pdl.attribute pdl.erase pdl.operand pdl.operands pdl.operation "
    "pdl.pattern pdl.range pdl.replace pdl.result pdl.results pdl.rewrite pdl.type pdl.types "
    "transform.pdl_match transform.with_pdl_patterns "
    // Computations on values.
    "arith.* math.* linalg.* iree_linalg_ext.attention iree_linalg_ext.online_attention "
    "iree_linalg_ext.yield tensor.cast tensor.collapse_shape tensor.dim tensor.empty "
    "tensor.expand_shape";

/// The other names that may be quoted or have a dialect prefix: the attributes that a spec may have
/// or set, and PDL's native constraint.
inline constexpr std::string_view attribute_names =
    "compilation_info decomposition_config lowering_config translation_info __*__ fastmath "
    "indexing_maps iterator_types overflowFlags predicate root_op value checkTensorElementType "
    "iree_codegen.tuning_spec_entrypoint iree_codegen.tuning_spec_with_default_entrypoint "
    "transform.consumed transform.readonly transform.target_tag transform.with_named_sequence";

/// The attributes and types of dialects.
inline constexpr std::string_view dialect_symbols =
    "!pdl.* !transform.* #arith.* #linalg.* #transform.* #vector.* #gpu.address_space #gpu.block "
    "#gpu.thread #gpu.warp #gpu.warpgroup #iree_codegen.compilation_info "
    "#iree_codegen.denormal_fp_math #iree_codegen.export_config #iree_codegen.lowering_config "
    "#iree_codegen.lowering_config_level #iree_codegen.root_op #iree_codegen.rotate_rows "
    "#iree_codegen.translation_info #iree_codegen.workgroup_mapping #iree_codegen.xor_shuffle "
    "#iree_cpu.lowering_config #iree_cpu.pipeline #iree_gpu.*mma_intrinsic #iree_gpu.*mma_layout "
    "#iree_gpu.derived_thread_config #iree_gpu.lane_id #iree_gpu.lowering_config "
    "#iree_gpu.pipeline #iree_gpu.pipeline_options #iree_gpu.promote_with_cache_swizzle "
    "#iree_gpu.reorder_workgroups_strategy #iree_gpu.spirv_pipeline #iree_gpu.swizzle_operand "
    "#iree_gpu.use_global_load_dma #iree_codegen.no_pipeline";

/// The words in the custom syntax of `operations` and of builtin attributes and types.
inline constexpr std::string_view keywords =
    "affine_map after any array attributes benefit bf16 by dense dimensions distinct eq exact "
    "f16 f32 f64 f4E* f6E* f8E* failures false fastmath filter_operand_types filter_result_type "
    "flatten_results for from ge gt i1 i2 i4 i8 i16 i32 i48 i64 in index inner_dims_pos ins "
    "interface into le loc lt mapping memref module ne num_threads of oeq oge ogt ole olt one ops "
    "ord output_shape outs overflow permutation private propagate public restrict_root sge sgt "
    "si8 si16 si32 si64 sle slt suppress tensor tile_sizes to true ueq uge ugt ui8 ui16 ui32 ui64 "
    "ule ult une unit uno vector vector_sizes with with_zip_shortest complex LinalgOp "
    "LoopLikeInterface TilingInterface allow_empty_results apply_cleanup apply_cse deduplicate "
    "isolated_from_above skip_regions target_gpu use_forall use_local_scope use_mma_sync use_wmma "
    "vectorize_nd_extract vectorize_padding attention_pv_matmul attention_qk_matmul";

/// The keys whose string values are never the name of an operation or attribute to create.
inline constexpr std::string_view keys_of_free_text =
    "attribute op_name pdl.attribute sym_name sym_visibility value";

} // namespace halcfg::detail::spec_allow_list
