/* SPDX-License-Identifier: MIT
 * Copyright (c) 2026 the unmux authors */
#include "unmux_queue.h"

/* Deficit round robin over two circular lists, like fq_codel's new and old flows (RFC 8290).
 * fq_codel stops a flow from jumping the queue for ever by passing it through the old list each
 * time it empties, which would cost a quiet connection a whole round. Here a node's spent_ and
 * round_ outlive its time in the queue, so it can jump only until its share is gone. */

static void append(unmux_node **list, unmux_node *node)
{
    if (!*list)
        *list = node->prev_ = node;
    node->next_ = *list;
    node->prev_ = (*list)->prev_;
    node->prev_->next_ = node;
    node->next_->prev_ = node;
}

static void detach(unmux_queue *q, unmux_node *node)
{
    unmux_node *next = node->next_ == node ? NULL : node->next_;

    if (q->woken_ == node)
        q->woken_ = next;
    if (q->backlog_ == node)
        q->backlog_ = next;
    node->prev_->next_ = node->next_;
    node->next_->prev_ = node->prev_;
    node->next_ = node->prev_ = NULL;
}

static void give_share(unmux_node *node, uint64_t round)
{
    node->round_ = round;
    node->spent_ = (unmux_budget){0, 0};
}

void unmux_queue_wake(unmux_queue *q, unmux_node *node)
{
    if (node == q->serving_)
        q->again_ = true;
    if (node->next_)
        return;
    if (node->round_ < q->round_)
        give_share(node, q->round_);
    append(node->round_ > q->round_ ? &q->backlog_ : &q->woken_, node);
}

void unmux_queue_remove(unmux_queue *q, unmux_node *node)
{
    if (node == q->serving_)
        q->serving_ = NULL;
    if (node->next_)
        detach(q, node);
}

static bool reaches(unmux_budget spent, unmux_budget limit)
{
    return spent.bytes >= limit.bytes || spent.frames >= limit.frames;
}

static size_t room(size_t limit, size_t spent, size_t also_spent)
{
    return limit - (spent > also_spent ? spent : also_spent);
}

static void add(unmux_budget *total, unmux_budget cost)
{
    total->bytes += cost.bytes;
    total->frames += cost.frames;
}

bool unmux_queue_turn(unmux_queue *q, unmux_budget budget, unmux_serve *serve)
{
    unmux_budget spent = {0, 0};

    while ((q->woken_ || q->backlog_) && !reaches(spent, budget)) {
        unmux_node *node = q->woken_ ? q->woken_ : q->backlog_;

        if (node == q->backlog_)
            q->round_ = node->round_; /* the backlog is in order of round */
        if (reaches(node->spent_, budget))
            give_share(node, node->round_); /* the host has made its budget smaller */

        const unmux_budget grant = {room(budget.bytes, spent.bytes, node->spent_.bytes),
                                    room(budget.frames, spent.frames, node->spent_.frames)};
        unmux_budget left = grant;

        q->serving_ = node;
        q->again_ = false;
        const bool yielded = serve(node->context, &left) == UNMUX_YIELDED;
        const unmux_budget cost = {grant.bytes - left.bytes,
                                   left.frames < grant.frames ? grant.frames - left.frames : 1};

        add(&spent, cost);
        if (!q->serving_)
            continue; /* removed, and perhaps freed */
        q->serving_ = NULL;
        add(&node->spent_, cost);
        if (reaches(node->spent_, budget)) {
            give_share(node, q->round_ + 1);
            detach(q, node);
            append(&q->backlog_, node);
        }
        if (!yielded && !q->again_)
            detach(q, node);
    }
    return q->woken_ || q->backlog_;
}
