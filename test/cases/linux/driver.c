/* One established TCP connection, with timestamps and SACK, run by the kernel's own objects in a
 * process. Each round sends a small segment, takes its ACK, and takes a small segment of data.
 *
 * This file is compiled as the kernel's files are. What lies below and around TCP is in host.c. */
#include <linux/version.h>
#include <net/tcp.h>

enum {
    ROUNDS = 3,
    MSS = 1448,
    PAYLOAD = 64,
    HEADER = sizeof(struct tcphdr) + TCPOLEN_TSTAMP_ALIGNED,
    HEADROOM = 320,
    BUFFER = 640,
    TRUESIZE = 1024,
    WINDOW = 60000,
    STEP_NS = 50000,
};

struct buffer {
    struct sk_buff_fclones pair;
    u8 data[BUFFER + sizeof(struct skb_shared_info)] __aligned(64);
};

/* The test finds these three by name: they are what the connection owns. */
struct tcp_sock connection __aligned(64);
struct socket socket_file __aligned(64);
struct buffer outgoing[ROUNDS];

unsigned long volatile jiffies = 1000;

static struct sock *const sk = (struct sock *)&connection;
static struct tcp_sock *const tp = &connection;
static struct dst_entry route;
static u64 now = NSEC_PER_SEC;
static int sent, woken;

ktime_t ktime_get(void)
{
    return now;
}

int ip_queue_xmit(struct sock *sock, struct sk_buff *skb, struct flowi *flow)
{
    sent++;
    return 0;
}

static void wake_reader(struct sock *sock)
{
    woken++;
}

static struct sk_buff *new_buffer(struct buffer *buffer)
{
    struct sk_buff *skb = &buffer->pair.skb1;
    refcount_set(&buffer->pair.fclone_ref, 1);
    skb->head = skb->data = buffer->data;
    skb->end = BUFFER;
    skb->truesize = TRUESIZE;
    skb_reserve(skb, HEADROOM);
    refcount_set(&skb->users, 1);
    atomic_set(&skb_shinfo(skb)->dataref, 1);
    return skb;
}

static void queue_data(struct buffer *buffer)
{
    struct sk_buff *skb = new_buffer(buffer);
    skb->fclone = SKB_FCLONE_ORIG;
    skb->ip_summed = CHECKSUM_PARTIAL;
    skb->len = skb->data_len = PAYLOAD;
    INIT_LIST_HEAD(&skb->tcp_tsorted_anchor);
    TCP_SKB_CB(skb)->seq = tp->write_seq;
    TCP_SKB_CB(skb)->end_seq = tp->write_seq += PAYLOAD;
    TCP_SKB_CB(skb)->tcp_flags = TCPHDR_ACK | TCPHDR_PSH;
    __skb_queue_tail(&sk->sk_write_queue, skb);
    sk->sk_wmem_queued += TRUESIZE;
    sk->sk_forward_alloc = 2 * TRUESIZE;
}

/* The next segment from the peer, which acknowledges all that was sent. */
static struct sk_buff *segment(int length)
{
    static struct buffer incoming[2 * ROUNDS], *next = incoming;
    struct sk_buff *skb = new_buffer(next++);
    struct tcphdr *header = __skb_put(skb, HEADER + length);
    __be32 *options = (__be32 *)(header + 1);
    skb->ip_summed = CHECKSUM_UNNECESSARY;
    skb_reset_transport_header(skb);
    *header = (struct tcphdr){.seq = htonl(tp->rcv_nxt),
                              .ack_seq = htonl(tp->snd_nxt),
                              .doff = HEADER / 4,
                              .ack = 1,
                              .window = htons(WINDOW)};
    options[0] =
        htonl(TCPOPT_NOP << 24 | TCPOPT_NOP << 16 | TCPOPT_TIMESTAMP << 8 | TCPOLEN_TIMESTAMP);
    options[1] = options[2] = htonl(now / NSEC_PER_MSEC);
    TCP_SKB_CB(skb)->seq = tp->rcv_nxt;
    TCP_SKB_CB(skb)->end_seq = tp->rcv_nxt + length;
    TCP_SKB_CB(skb)->ack_seq = tp->snd_nxt;
    return skb;
}

static void read_data(void)
{
    __skb_queue_head_init(&sk->sk_receive_queue);
    atomic_set(&sk->sk_rmem_alloc, 0);
    tp->copied_seq = tp->rcv_nxt;
}

static void configure(struct netns_ipv4 *ipv4)
{
    ipv4->sysctl_tcp_limit_output_bytes = SZ_1M;
    ipv4->sysctl_tcp_min_tso_segs = 2;
    ipv4->sysctl_tcp_tso_rtt_log = 9;
    ipv4->sysctl_tcp_min_rtt_wlen = 300;
    ipv4->sysctl_tcp_reordering = TCP_FASTRETRANS_THRESH;
    ipv4->sysctl_tcp_adv_win_scale = 1;
    ipv4->sysctl_tcp_early_retrans = 3;
    ipv4->sysctl_tcp_recovery = TCP_RACK_LOSS_DETECTION;
    ipv4->sysctl_tcp_pacing_ss_ratio = 200;
    ipv4->sysctl_tcp_rmem[1] = ipv4->sysctl_tcp_wmem[1] = SZ_1M;
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 11, 0)
    ipv4->sysctl_tcp_pingpong_thresh = 1;
    ipv4->sysctl_tcp_rto_min_us = 200 * USEC_PER_MSEC;
#endif
    ipv4->tcp_congestion_control = &tcp_reno;
}

static void create_socket(void)
{
    sock_net_set(sk, &init_net);
    sk->sk_prot = &tcp_prot;
    sk->sk_socket = &socket_file;
    sk->sk_family = AF_INET;
    sk->sk_rx_dst = &route;
    sk->sk_data_ready = wake_reader;
    sk->sk_rcvlowat = 1;
    sk->sk_gso_max_size = SZ_64K;
    sk->sk_gso_max_segs = 64;
    sk->sk_pacing_rate = sk->sk_max_pacing_rate = ~0UL;
    sk->sk_pacing_shift = 10;
    refcount_set(&sk->sk_wmem_alloc, 1);
    __skb_queue_head_init(&sk->sk_write_queue);
    __skb_queue_head_init(&sk->sk_receive_queue);
    tcp_prot.init(sk);
}

static void establish(void)
{
    sk->sk_state = TCP_ESTABLISHED;
    inet_csk(sk)->icsk_ack.rcv_mss = tp->mss_cache = tp->advmss = MSS;
    inet_csk(sk)->icsk_ack.ato = TCP_ATO_MIN;
    inet_csk(sk)->icsk_ack.lrcvtime = tp->lsndtime = jiffies;
    tp->rcv_nxt = tp->rcv_wup = tp->copied_seq = tp->snd_wl1 = 100;
    tp->snd_una = tp->snd_nxt = tp->write_seq = tp->snd_up = tp->snd_sml = tp->high_seq = 500;
    tp->snd_wnd = tp->max_window = tp->rcv_wnd = tp->window_clamp = tp->rcv_ssthresh = WINDOW;
    tp->tcp_header_len = HEADER;
    tp->rx_opt.tstamp_ok = tp->rx_opt.sack_ok = 1;
    tp->nonagle = TCP_NAGLE_OFF;
    tcp_fast_path_on(tp);
}

/* Whether every segment went out and came in. */
bool run_connection(void)
{
    configure(&init_net.ipv4);
    create_socket();
    establish();
    for (int round = 0; round < ROUNDS; round++) {
        now += STEP_NS;
        queue_data(&outgoing[round]);
        __tcp_push_pending_frames(sk, MSS, TCP_NAGLE_OFF);
        refcount_set(&sk->sk_wmem_alloc, 1); /* the device has sent it */
        now += STEP_NS;
        tcp_rcv_established(sk, segment(0));
        now += STEP_NS;
        tcp_rcv_established(sk, segment(PAYLOAD));
        read_data();
    }
    return sent == ROUNDS && woken == ROUNDS && !tp->packets_out &&
           tp->snd_una == 500 + ROUNDS * PAYLOAD && tp->rcv_nxt == 100 + ROUNDS * PAYLOAD;
}
