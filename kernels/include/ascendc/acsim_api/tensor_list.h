// A kernel argument that lists tensors.
#pragma once

#include "tensor.h"

#include <acsim/move.h>

namespace AscendC
{
template <class T> class TensorDesc
{
public:
    ACSIM_FORWARD void SetShapeAddr(uint64_t *shapePtr) { shape_ = shapePtr; }
    ACSIM_FORWARD uint64_t GetDim() const { return dimensions_; }
    ACSIM_FORWARD uint64_t GetIndex() const { return index_; }
    ACSIM_FORWARD uint64_t GetShape(uint32_t offset) const { return shape_[offset]; }
    ACSIM_FORWARD T *GetDataPtr() const { return data_; }
    ACSIM_FORWARD GlobalTensor<T> GetDataObj() const
    {
        // The toolkit passes bytes as the size, so GetSize() gives bytes here too.
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(data_, acsim_tensor_list_elements(shape_, dimensions_) * sizeof(T));
        return tensor;
    }

private:
    friend class ListTensorDesc;
    T *data_ = nullptr;
    uint64_t *shape_ = nullptr;
    uint32_t dimensions_ = 0;
    uint32_t index_ = 0;
};

class ListTensorDesc
{
public:
    ListTensorDesc() = default;
    ACSIM_FORWARD ListTensorDesc(void *data, uint32_t length = ~0U, uint32_t shapeSize = ~0U)
    {
        Init(data, length, shapeSize);
    }
    ACSIM_FORWARD void Init(void *data, uint32_t length = ~0U, uint32_t shapeSize = ~0U)
    {
        list_ = acsim_tensor_list_open(data, length, shapeSize);
    }
    ACSIM_FORWARD uint32_t GetSize() const { return list_.count; }
    template <class T> ACSIM_FORWARD T *GetDataPtr(uint32_t index) const
    {
        return static_cast<T *>(acsim_tensor_list_get(&list_, index, false, nullptr));
    }
    template <class T> ACSIM_FORWARD void GetDesc(TensorDesc<T> &desc, uint32_t index) const
    {
        desc.data_ = static_cast<T *>(acsim_tensor_list_get(&list_, index, true, desc.shape_));
        desc.dimensions_ = list_.dimensions;
        desc.index_ = index;
    }

private:
    acsim_tensor_list list_ = {};
};
} // namespace AscendC
