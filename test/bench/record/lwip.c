/* lwIP receiving data on each of several connections in turn. */
#include "timing.h"

#include <lwip/init.h>
#include <lwip/ip.h>
#include <lwip/priv/tcp_priv.h>

enum {
    CONNECTIONS = 8,
    PAYLOAD = 64,
};

static struct netif interface;
static struct tcp_pcb *connections[CONNECTIONS];
static uint64_t received;

u32_t sys_now(void)
{
    return 0;
}

static err_t discard(struct netif *from, struct pbuf *packet, const ip4_addr_t *to)
{
    return ERR_OK;
}

static err_t start_interface(struct netif *started)
{
    started->output = discard;
    started->mtu = 1500;
    return ERR_OK;
}

static err_t consume(void *unused, struct tcp_pcb *connection, struct pbuf *data, err_t error)
{
    received += data->tot_len;
    tcp_recved(connection, data->tot_len);
    pbuf_free(data);
    return ERR_OK;
}

static void connect_all(void)
{
    ip4_addr_t *own = &ip_data.current_iphdr_dest, *peer = &ip_data.current_iphdr_src, mask;
    IP4_ADDR(own, 192, 0, 2, 1);
    IP4_ADDR(peer, 192, 0, 2, 2);
    IP4_ADDR(&mask, 255, 255, 255, 0);
    lwip_init();
    netif_add(&interface, own, &mask, own, NULL, start_interface, ip_input);
    netif_set_up(&interface);
    netif_set_link_up(&interface);
    ip_data.current_netif = ip_data.current_input_netif = &interface;
    for (int i = 0; i < CONNECTIONS; i++) {
        struct tcp_pcb *next = connections[i] = tcp_new();
        next->state = ESTABLISHED;
        next->local_ip = *own;
        next->remote_ip = *peer;
        next->local_port = 80;
        next->remote_port = 2000 + i;
        next->rcv_ann_right_edge = next->rcv_wnd;
        next->snd_wnd = next->snd_wnd_max = next->cwnd = 4000;
        tcp_recv(next, consume);
        TCP_REG_ACTIVE(next);
    }
}

static uint64_t receive(const struct tcp_pcb *connection)
{
    struct pbuf *packet = pbuf_alloc(PBUF_RAW, TCP_HLEN + PAYLOAD, PBUF_RAM);
    struct tcp_hdr *header = packet->payload;
    *header = (struct tcp_hdr){.src = lwip_htons(connection->remote_port),
                               .dest = lwip_htons(connection->local_port),
                               .seqno = lwip_htonl(connection->rcv_nxt),
                               .wnd = lwip_htons(4000)};
    TCPH_HDRLEN_FLAGS_SET(header, TCP_HLEN / 4, TCP_ACK);
    tcp_input(packet, &interface);
    return received;
}

int main(int argc, char **argv)
{
    connect_all();
    CASE("tcp_input", receive(connections[i * i % 11 % CONNECTIONS]))
    return 1;
}
